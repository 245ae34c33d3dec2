-- severity: error
-- meaning: A seed gave no page: no answer, an error, a redirect to one, or a refusal.
-- fix: Correct the seed, bring the site back, or let the crawler in.
-- about: links
-- needs: seeds
select url, cause as detail from _failed_seeds
