-- One row per question and each of its commonest answers, with the number of its different answers.
select question, answer, count(*) as domains, count(*) over (partition by question) as answers
from (select question, unnest(answers) as answer from _census_now)
group by question, answer
qualify row_number() over (partition by question order by domains desc, answer) <= if(question = 'agents', {agents}, {top})
order by question, domains desc, answer
