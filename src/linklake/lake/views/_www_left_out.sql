-- One row per host that this crawl did not read, since it took a site's forms with and without www for two sites.
create temp macro _www_left_out(id) as table
with read as materialized (
    select distinct host
    from all_pages
    where kind = 'html' and crawl_id = (select crawl_id from crawls where crawl_id = id and not contains(settings, '"parameter_names"'))
)

select if(host ^@ 'www.', host[5:], 'www.' || host) as host from read except from read
