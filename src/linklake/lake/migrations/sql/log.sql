-- One row per row of a crawl's log of URLs, with what a resumed crawl needs and format 1 did not log.
select log.* replace (
    coalesce(log.place, if(state = 'fetched', pages.place, null)) as place,
    coalesce(waits, state = 'pending') as waits
)
from ({log}) as log
left join (select url, min(place) as place from ({pages}) group by url) as pages using (url)
