-- One row per change of a site since the census before, or certificate that ends within 14 days.
select
    change as list,
    url,
    if(change = 'cert_expiring', after, coalesce(before, 'nothing') || ' → ' || coalesce(after, 'nothing')) as detail
from census_changes
