-- A turn is a number that sorts URLs into queue order. `turn` does so by a URL's parent and link. `level_turn` adds its
-- priority, and so sorts a level. `crawl_turn` sorts all that is pending. A level's turns, counted from 0, are its places.
create temp macro level_turn_of(turn, priority) as turn - (priority::bigint << 62);

-- The lower, the better a path: a link within the depth limit, then a mere check, then a link beyond the limit.
create temp macro grade_of(check_only, depth) as case when check_only then 1 when depth > {max_depth} then 2 else 0 end;

-- One row per URL that has an answer, but is not settled: the live part with its page, or why it was not requested.
create table answered as
select
    md5_number(url) as key, url, host, hops, listing,
    parse_filename(filename) as part, null::varchar as reason, null::varchar as detail
from _live_pages
where crawl_id = {crawl_id} and md5_number(url) not in (select key from frontier where state = 'fetched');

-- One row per settled page that `save` keeps.
create table good_pages as
select url, coalesce(frontier.place, pages.place) as place, fetched_at, content_hash, parse_filename(filename) as part
from _live_pages as pages
join frontier using (crawl_id, url)
where {saving} and state = 'fetched' and kind = 'html' and status = 200 and not truncated;

-- One row per URL that is certain to lie within the page budgets.
create table due (key uhugeint);
