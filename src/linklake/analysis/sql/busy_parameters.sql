-- One row per query parameter of each path whose queries take a large share of a crawl's pages.
with crawled as not materialized (
    select url, parent_url, title, h1, canonical_url, split_part(url, '?', 1) as path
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
    select url, path, title, h1, canonical_url, unnest(list_distinct(string_split(url[len(path) + 2:], '&'))) as pair
    from crawled
    semi join busy using (path)
),

-- The links to the pages of other paths that were first found on those.
ways as materialized (
    select source_url as url, target_url
    from (from all_links where crawl_id = {crawl_id} and kind = 'a')
    semi join (
        select url as target_url from crawled where split_part(parent_url, '?', 1) in (select path from busy where busy.path <> crawled.path)
    ) using (target_url)
    group by all
),

-- Without such a pair, some page would not be found: every link to it is on a URL that has the pair.
needed as (
    select distinct path, pair
    from (select path, pair, target_url, count(*) as sources from ways join pairs using (url) group by all)
    semi join (select target_url, count(*) as sources from ways group by target_url) using (target_url, sources)
),

-- A page whose canonical URL lacks the pair says itself that the pair makes no other page.
by_value as (
    select path, split_part(pair, '=', 1) as name, count(*) as uses, min((title, h1)) as heading,
        bool_and(coalesce(not contains(canonical_url, split_part(pair, '=', 1) || '='), false)) as is_copy,
        (path, pair) in (select (path, pair) from needed) as is_needed
    from pairs
    where pair <> ''
    group by path, pair
)

select
    path, pages, total, name,
    count(*) >= sqrt(pages) and 2 * count(distinct heading) filter (not is_copy) > count(*)
        or count(*) > 1 and 2 * count(*) filter (is_needed) > count(*) as names_pages
from by_value
join busy using (path)
group by path, pages, total, name
order by pages desc, path, sum(uses) desc, name
