-- One row per question, suffix and common answer. The row without an answer has the denominator.
select question, if(list_contains($suffixes::varchar[], suffix), suffix, 'others') as suffix, answer, count(*) as domains
from (select question, suffix, unnest(list_prepend(null, answers)) as answer from {answers})
where answer is null or (question, answer) in (select (question, answer) from _census_top)
group by all
