-- Temporary tables: `nodes` numbers the good HTML pages, and `steps` has one row per followed link between them.
create or replace temp table nodes as
select (row_number() over () - 1)::integer as id, url, hash(site_of(url)) as site
from pages
where kind = 'html' and status = 200;

create or replace temp table landings as
select url, id from nodes
union all
select chains.url, id from redirect_chains as chains join nodes on nodes.url = chains.final_url;

create or replace temp table steps as
-- Hashing first keeps text out of the joins.
with hashed as (
    select hash(source_url) as source_key, hash(target_url) as target_key, hash(text) as text_key,
        kind = 'a' as clicked, region = 'main' as in_main
    from links
    where kind in ('a', 'next', 'frame', 'refresh') and not nofollow
)

select nodes.id as source, landings.id as target, clicked, in_main, hash(site, landings.id, text_key) as same_link
from hashed
join nodes on hash(nodes.url) = source_key
join landings on hash(landings.url) = target_key;
