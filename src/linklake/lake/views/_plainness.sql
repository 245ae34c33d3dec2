-- Sorts the copies of a page: first the URL that it names as canonical, else the plainest.
create temp macro _plainness(url, canonical_url, noindex, depth) as
    (canonical_url is distinct from url, noindex, contains(url, '?'), depth, length(url), url)
