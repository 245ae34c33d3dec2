-- Ahead of the levels, places are not known, so only a shorter path counts.
(
    known.key is null
    or known.state <> 'fetched' and (path.barred, path.grade, path.depth, path.hops)
        < (known.barred, grade_of(known.check_only, known.depth), known.depth, known.hops)
)
and not exists (
    from ahead
    where ahead.key = md5_number(best.url)
        and (ahead.barred, grade_of(ahead.check_only, ahead.depth), ahead.depth, ahead.hops)
            <= (path.barred, path.grade, path.depth, path.hops)
)
