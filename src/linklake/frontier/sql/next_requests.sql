-- One row per URL to send now: the first `room` of each host in `_rooms`. Nothing here sorts all that is pending.
-- Within one statement, DuckDB would copy all of it for its second reading.
create or replace temp table cutoffs as
-- min(x, n) reserves n slots for each group, so the hosts with short queues must stay out of it.
select host, list_max(min(crawl_turn, {share})) as cutoff
from {unrequested}
semi join (from _rooms where is_long) using (host)
where ready
group by host;

select url, host, depth, parent_url, hops, via, listing, is_due
from {unrequested}
join (from _rooms left join cutoffs using (host)) using (host)
where ready and crawl_turn <= least(cutoff, {last_turn})
qualify row_number() over (partition by host order by crawl_turn, key) <= room
order by crawl_turn, key
limit {limit}
