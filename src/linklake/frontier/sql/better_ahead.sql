-- Ahead of the levels, places are not known, so only a shorter path counts.
(
    known.key is null
    or known.state <> 'fetched' and (path.barred, path.depth, path.hops) < (known.barred, known.depth, known.hops)
)
and not exists (
    from ahead
    where ahead.key = md5_number(best.url)
        and (ahead.barred, ahead.depth, ahead.hops) <= (path.barred, path.depth, path.hops)
)
