-- A URL's site, which is its origin.
create temp macro site_of(url) as url[:7 + strpos(url[9:], '/')]
