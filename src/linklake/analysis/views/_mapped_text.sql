-- A text with each URL in it mapped.
create temp macro _mapped_text(text, url_map) as if(
    cardinality(url_map) = 0,
    text,
    array_to_string(
        list_transform(
            string_split(text, 'http'), lambda piece, number: if(number = 1, piece, _mapped('http' || piece, url_map))
        ),
        ''
    )
)
