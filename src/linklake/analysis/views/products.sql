-- One row per product that a page states in JSON-LD, microdata or Open Graph, with its cheapest offer.
with identified as (
    select url, map_from_entries(list((id, data))) as items
    from (select url, data ->> '@id' as id, max(data) as data from structured_data where id is not null group by url, id)
    group by url
),

-- An offer or a brand may be only the id of another item. A product without offers may have the price itself.
offered as (
    select
        url, format, data,
        coalesce(items[data -> 'brand' ->> '@id'] -> 'name', data -> 'brand') as brand,
        unnest(coalesce(
            nullif([coalesce(items[one ->> '@id'], one) for one in _json_list(coalesce(data -> 'offers', data))], []), [null]
        )) as outer_offer
    from _things
    left join identified using (url)
    where list_has_any(types, ['Product', 'ProductGroup', 'IndividualProduct', 'ProductModel'])
),

-- An AggregateOffer may list its offers.
listed as (
    select *, unnest([outer_offer] || _json_list(outer_offer -> 'offers')) as offer from offered
),

-- A reduced product also states the price that no longer holds.
priced as (
    select *, list_filter(
        _json_list(offer -> 'priceSpecification'),
        lambda one: not regexp_matches(coalesce(one ->> 'priceType', ''), 'Strikethrough|ListPrice|MSRP')
    )[1] as specification
    from listed
),

stated as (
    select
        url, format, data,
        _unescaped(_json_text(data -> 'name')) as name,
        coalesce(_json_text(offer -> 'price'), _json_text(offer -> 'lowPrice'), _json_text(specification -> 'price')) as price,
        _json_text(coalesce(offer -> 'priceCurrency', specification -> 'priceCurrency', outer_offer -> 'priceCurrency')) as currency,
        rtrim(_json_text(offer -> 'availability'), '/') as availability,
        _unescaped(_json_text(brand)) as brand,
        _json_text(data -> 'sku') as sku
    from priced

    union all

    select
        url, format, data,
        _json_text(data -> 'og:title'),
        _json_text(coalesce(data -> 'product:price:amount', data -> 'og:price:amount')),
        _json_text(coalesce(data -> 'product:price:currency', data -> 'og:price:currency')),
        _json_text(coalesce(data -> 'product:availability', data -> 'og:availability')),
        _json_text(data -> 'product:brand'),
        _json_text(data -> 'product:retailer_item_id')
    from structured_data
    where format = 'opengraph' and regexp_matches(type, '^(og:)?product(\.item)?$', 'i')
),

cheapest as (
    select distinct on (url, format, data) * replace (_price(price) as price)
    from stated
    order by url, format, data, _price(price) nulls last, availability
)

select
    url, name, price, upper(currency) as currency,
    case lower(regexp_replace(availability, '.*[/:]|[ _-]', '', 'g'))
        when 'instock' then 'InStock'
        when 'outofstock' then 'OutOfStock'
        when 'oos' then 'OutOfStock'
        when 'preorder' then 'PreOrder'
        else regexp_extract(availability, '[^/:]*$')
    end as availability,
    brand, sku, format
from cheapest
-- A page often says the same in several formats. The first of them that has a price counts.
qualify format = first(format order by price is null, format) over (partition by url)
