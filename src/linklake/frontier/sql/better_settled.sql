-- Two paths of one length are ordered too, since they give a URL its parent and its place.
known.key is null
or known.state in ({replaceable}) and
    (path.barred, path.grade, path.depth, path.hops, path.late, path.turn, path.parent_url)
    < (known.barred, grade_of(known.check_only, known.depth), known.depth, known.hops,
        known.hops > 0 and not known.priority, known.turn, known.parent_url)
