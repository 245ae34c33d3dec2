-- severity: notice
-- meaning: A page has under 100 words.
-- fix: Add to the page, merge it with another, or mark it noindex.
-- needs: indexable_pages
select url, word_count || if(word_count = 1, ' word', ' words') as detail from indexable where word_count < 100
