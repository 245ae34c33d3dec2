-- A row of _audit_gaps.
create temp macro _gap(need, why_not, left_out := null) as {'need': need, 'why_not': why_not::varchar, 'left_out': left_out::varchar}
