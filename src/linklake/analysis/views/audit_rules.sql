-- One row per rule of the audit. One that is not checked may have more findings than `audit` shows.
select
    rule, severity, meaning, fix,
    count(why_not) = 0 as checked,
    arg_min(why_not, gaps.number) as why_not,
    if(checked, string_agg(left_out, ' ' order by gaps.number), null) as left_out
from (values {rules}) as rules (number, rule, severity, meaning, fix, needs)
left join _audit_gaps as gaps on list_contains(if(needs = ['seeds'], needs, list_append(needs, 'crawl')), need)
group by rules.number, rule, severity, meaning, fix
order by rules.number
