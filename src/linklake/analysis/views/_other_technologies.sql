-- In words, the technologies of one map of versions that the other lacks, or has in another version.
create temp macro _other_technologies(own, other) as nullif(array_to_string(
    list_transform(
        list_filter(map_keys(own), lambda name: other[name] is null or (own[name] <> other[name] and '' not in (own[name], other[name]))),
        lambda name: trim(name || ' ' || own[name])
    ),
    ', '
), '')
