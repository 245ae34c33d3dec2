-- One row per host and folder, of the first or second level, with all that lies under it. `/` has the pages in no folder.
with placed as (
    select
        host, status, lang, word_count, pagerank,
        kind = 'html' and status = 200 as is_page,
        unnest(list_distinct([
            regexp_extract(url, '^[a-z]+://[^/]+(/([^/?]*/){0,1})', 1),
            regexp_extract(url, '^[a-z]+://[^/]+(/([^/?]*/){0,2})', 1)
        ])) as folder
    from pages
    left join page_ranks using (url)
),

counted as (
    select
        host, folder,
        count(*) as pages,
        avg(coalesce(status >= 400, true)::integer) as error_share,
        histogram(lang) filter (is_page and lang is not null) as language_pages,
        median(word_count) filter (is_page) as median_words,
        sum(pagerank) as pagerank
    from placed
    group by host, folder
)

select
    host, folder, pages, error_share,
    coalesce(
        list_transform(list_sort(list_transform(map_entries(language_pages), lambda entry: (-entry.value::bigint, entry.key))), lambda entry: entry[2]),
        []
    ) as languages,
    median_words, pagerank,
    greatest(1, len(string_split(folder, '/')) - 2)::integer as level,
    coalesce(language_pages, map {})::map(varchar, bigint) as language_pages
from counted
order by host, folder
