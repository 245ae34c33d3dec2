-- One row per URL that differs from its last clear answer in the related crawls before the newest, per edit that a site's pages share, or per site that could not be seen or is back.
select url, change, before, after from _latest_changes where change is not null
