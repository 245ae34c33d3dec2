-- One row per spelling of a URL that one crawl knew in several, with the spelling that its rows are to have.
-- The one that says most about the page gets the upper case. If another had that, the two are exchanged.
with known as (
    select crawl_id, url, bool_or(state = 'pending') as was_pending
    from ({urls})
    where crawl_id in ({crawls}) and contains(url, '%')
    group by all
),

answers as (
    select crawl_id, url, bool_or(_upper_escapes(redirect_url) = _upper_escapes(url)) as leads_to_itself
    from ({pages})
    where crawl_id in ({crawls}) and contains(url, '%')
    group by all
),

spellings as (
    select crawl_id, url, _upper_escapes(url) as usual,
        case when leads_to_itself then 3 when answers.url is not null then 0 when was_pending then 1 else 2 end as grade
    from known left join answers using (crawl_id, url)
),

chosen as (
    select crawl_id, usual, min(grade || url)[2:] as best from spellings group by all having count(*) > 1
)

select crawl_id as of_crawl, url as spelling, case when url = best then usual when url = usual then best else url end as respelled
from spellings join chosen using (crawl_id, usual)
