-- severity: notice
-- meaning: A page says noindex, although ten or more indexable pages link to it.
-- fix: Take noindex off, if the page should be found.
-- needs: indexable_pages
select url, 'noindex, but ' || count(distinct source) || ' indexable pages link to it' as detail
from (select url from fetched where is_page and not_judged = 'noindex')
join steps on target = hash(url)
semi join (select hash(url) as source from indexable) using (source)
where counts
group by url
having count(distinct source) >= 10
