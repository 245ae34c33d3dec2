select url, error
from pages
where status < 300 and not starts_with(error, 'no listing')
order by error, url
