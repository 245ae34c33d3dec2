-- One row per thing that became of the crawled sites' URLs, assets and listings aside, with their number.
with html as materialized (
    from audit_pages where {condition}
),

others as (
    select url, case
        when state <> 'fetched' then coalesce('skipped as ' || reason, state)
        when status is null then 'without an answer'
        when status >= 400 then 'with an error status'
    end as outcome
    from urls
    left join (select url, status from pages) using (url)
    where via not in ('asset', 'canonical', 'alternate', 'reference', 'sitemap_file', 'feed')
        and (via = 'seed' or site_of(url) in (select site_of(url) from html)) and url not in (from _passed_over)
)

select coalesce(why_not, 'judged'), count(*) from html group by all
union all
select outcome, count(*) from others where outcome is not null and {condition} group by all
order by 2 desc, 1
