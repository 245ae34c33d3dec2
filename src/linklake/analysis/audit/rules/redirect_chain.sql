-- severity: warning
-- meaning: A URL takes two or more redirects to reach its page.
-- fix: Redirect it straight to the last URL.
-- about: links
select url, redirects || ' redirects to ' || final_url as detail, final_url as target_url
from first_redirects
where redirects >= 2 and final_url is not null and failure is distinct from 'too many redirects'
