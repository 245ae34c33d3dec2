-- A property's first value as text. Of a nested item, its name or else its id.
create temp macro _json_text(value) as list_transform(
    _json_list(value)[:1],
    lambda one: nullif(
        trim(if(json_type(one) = 'OBJECT', coalesce(one ->> 'name', one ->> '@value', one ->> '@id'), one ->> '$')), ''
    )
)[1]
