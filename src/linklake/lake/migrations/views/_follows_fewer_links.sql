-- Whether a crawl with these settings is from before format 3, and so missed some kinds of link.
create temp macro _follows_fewer_links(settings) as not contains(settings, '"parameter_names"')
