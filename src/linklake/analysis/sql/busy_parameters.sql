-- One row per query parameter of each path whose queries take a large share of a crawl's pages.
with crawled as not materialized (
    select url, title, h1, canonical_url, split_part(url, '?', 1) as path
    from all_pages
    where crawl_id = {crawl_id} and kind = 'html' and status = 200 and not contains(url, '#')
),

busy as materialized (
    select path, count(*) as pages, any_value(total) as total
    from crawled, (select count(*) as total from crawled)
    where url <> path
    group by path
    having pages >= {least_pages} and pages >= {least_share} * any_value(total)
),

pairs as (
    select path, title, h1, canonical_url, unnest(list_distinct(string_split(url[len(path) + 2:], '&'))) as pair
    from crawled
    semi join busy using (path)
),

-- A page whose canonical URL lacks the pair says itself that the pair makes no other page.
by_value as (
    select path, split_part(pair, '=', 1) as name, count(*) as uses, min((title, h1)) as heading,
        bool_and(coalesce(not contains(canonical_url, split_part(pair, '=', 1) || '='), false)) as is_copy
    from pairs
    where pair <> ''
    group by path, pair
)

select
    path, pages, total, name,
    count(*) >= sqrt(pages) and 2 * count(distinct heading) filter (not is_copy) > count(*) as names_pages
from by_value
join busy using (path)
group by path, pages, total, name
order by pages desc, path, sum(uses) desc, name
