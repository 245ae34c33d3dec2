-- One row per URL that either of two crawls requested, with the change that its two answers alone show, and one per site
-- that could not be seen or is back. `is_comparable` says that both have answered, and not alike.
-- `linked_from` is for a URL that was dead already: the pages whose links to it are new.
create temp macro _url_changes(old_id, new_id, by_site, url_map) as table
-- The first steps stand in for the views of their names, so that each is planned once.
with recursive crawls as materialized (from temp.crawls),
full_crawls as materialized (from temp.full_crawls),
_known_sites as materialized (from temp._known_sites),
all_urls as not materialized (from temp.all_urls),
all_pages as not materialized (from temp.all_pages),

compared as materialized (
    from _compared(old_id, new_id, by_site, url_map)
),

site_changes as materialized (
    from _site_changes(old_id, new_id, by_site, url_map)
),

unavailable as (
    select unnest(origins) from site_changes where change = 'site_unavailable'
),

-- A page that the new crawl did not see may still be linked, from a page that it left out.
lost_links as materialized (
    select distinct _mapped(source_url, url_map) as source_url, target_url
    from (select crawl_id, source_url, _mapped(target_url, url_map) as target_url from all_links)
    semi join (select old.crawl_id as crawl_id, url as target_url from compared where new is null) using (crawl_id, target_url)
),

left_out as (
    select url, new.is_unseen as is_unseen from compared where new.hides_links
    union
    select target_url, is_unseen from left_out join lost_links on source_url = url
),

-- An earlier version followed fewer links. What this one reaches from a page that is as it was, or was not read, is not new.
-- A sitemap may be, since robots.txt names it and not that page.
unreached as materialized (
    select url, new.parent_hash as parent_hash, new.via as via
    from compared
    where coalesce(old.state in ('scope', 'max_depth'), true) and old_crawl in (select crawl_id from crawls where _follows_fewer_links(settings))
),

always_there as (
    select unreached.url
    from unreached join compared as parent on parent_hash = hash(parent.url)
    where parent.old.is_unread or parent.old.answer_hash = parent.new.answer_hash and via <> 'sitemap_file' and parent.old.state = 'fetched'
    union
    select unreached.url from always_there join unreached on parent_hash = hash(always_there.url)
),

-- The URLs that fail, and whose own answers show no break. Those of a site that cannot be reached have no answers.
still_dead as materialized (
    select url, old.outcome as before, new.outcome as after
    from compared
    where new.fails and old is not null and (old.fails or old.state <> 'fetched') and site not in (from unavailable)

    union all

    select url, null, min(error)
    from (
        select _mapped(url, url_map) as url, regexp_replace(detail, '^\S+: ', '') as error
        from all_urls
        where crawl_id = new_id and old_id is not null and _is_unreachable(reason, detail)
    )
    anti join compared using (url)
    where not _lacks_intermediate(error) and site_of(url) not in (from unavailable)
    group by url
),

-- Under monitor, the links of another site change at other times, and would be told again in each run.
relinked as materialized (
    from (
        select url, before, after, [source for source in linked_from if not by_site or site_of(source) = site_of(url)] as linked_from
        from _newly_linked(compared, still_dead, url_map)
        join still_dead using (url)
    )
    where len(linked_from) > 0
),

judged as (
    select
        *,
        case
            -- The site's one row stands for these. Under monitor, a site's last two crawls are two that saw it.
            when is_unavailable and (by_site or new.state is distinct from 'fetched') then null
            when new.state is distinct from 'fetched' and (is_behind_unseen or (is_left_out and old.is_carried)) then null
            when new.state is distinct from 'fetched' then if(is_left_out, 'not_revisited', 'removed')
            -- A link to nowhere that was not there before is newly broken too. A guessed sitemap is not.
            when new.fails and old is null and new.via <> 'sitemap_file' then 'broken'
            when old.state is distinct from 'fetched' then if(new.fails and new.via = 'sitemap_file', null, 'added')
            when old.fails <> new.fails and not new.turned_away then if(new.fails, 'broken', 'fixed')
            when new.fails then if(split_part(old.outcome, ':', 1) <> split_part(new.outcome, ':', 1), 'changed', null)
            when old.outcome <> new.outcome then 'changed'
        end as change
    from (
        select
            *,
            site in (from unavailable) as is_unavailable,
            url in (select url from left_out) as is_left_out,
            url in (select url from left_out where is_unseen) as is_behind_unseen
        from compared
        anti join relinked using (url)
        anti join always_there using (url)
    )
)

select
    url, site, change, old.outcome as before, new.outcome as after,
    old.state = 'fetched' and new.state = 'fetched' and not (is_unavailable and by_site)
        and (change is not null or not new.fails and old.answer_hash <> new.answer_hash) as is_comparable,
    old.is_page and new.is_page as is_page,
    [old.crawl_id, new.crawl_id] as crawl_ids,
    [old.url, new.url] as urls
from judged

union all by name

select
    url, 'broken' as change, before, linked_from,
    after || ', newly linked from ' || linked_from[1] || if(len(linked_from) > 1, ' and ' || _counted(len(linked_from) - 1, 'more page'), '') as after
from relinked

union all by name

select url, change, before, after from site_changes
