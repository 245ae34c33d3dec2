-- The lines of one list from the first that differs from the other's, and 200 characters at most.
create temp macro _other_lines(own, other) as nullif(array_to_string(
    own[list_position(list_transform(own, lambda line, number: line is distinct from other[number]), true):], ' | '
)[:200], '')
