-- severity: error
-- meaning: A URL's redirects go round in a circle or never end, so no page comes.
-- fix: Change the redirects so that they end at a page.
-- about: links
select url, failure || ', by way of ' || redirect_url as detail, redirect_url as target_url
from first_redirects
where failure in ('redirect loop', 'too many redirects')
