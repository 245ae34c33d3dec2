-- schema.org lets any property have one value or a list of them. This is always the list.
create temp macro _json_list(value) as if(json_type(value) = 'ARRAY', json_extract(value, '$[*]'), [value])
