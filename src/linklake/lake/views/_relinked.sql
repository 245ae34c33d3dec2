-- A text in which each piece between two `opening` starts with another URL, where `urls` has one for it.
create temp macro _relinked(text, urls, opening, closing) as if(
    urls is null,
    text,
    array_to_string(
        list_transform(
            list_zip(string_split(text, opening), urls),
            lambda piece: coalesce(piece[2] || piece[1][strpos(piece[1] || closing, closing):], piece[1])
        ),
        opening
    )
)
