-- One row per item of JSON-LD or microdata, also one that another lists or is mainly about.
with nested as (
    select url, format, unnest(flatten([
        [data],
        _json_list(data -> 'mainEntity'),
        _json_list(data -> 'hasVariant'),
        _json_list(data -> 'blogPost'),
        list_transform(
            _json_list(data -> 'itemListElement') || _json_list(data -> '$.mainEntity.itemListElement'),
            lambda entry: if(json_type(entry -> 'item') = 'OBJECT', entry -> 'item', entry)
        )
    ])) as data
    from structured_data
    where format <> 'opengraph'
)

select url, format, data, list_transform(_json_list(data -> '@type'), lambda name: regexp_extract(name ->> '$', '\w*$')) as types
from nested
where json_type(data) = 'OBJECT'
