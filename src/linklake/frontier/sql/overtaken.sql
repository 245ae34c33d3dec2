-- A page's row in `ahead` stays for as long as its path is the best, to show that its links have been followed.
delete from ahead
using frontier
where ahead.key = frontier.key and (
    frontier.state = 'fetched'
    or (frontier.barred, grade_of(frontier.check_only, frontier.depth), frontier.depth, frontier.hops,
        frontier.state = 'pending' and ahead.state = 'fetched')
        <= (ahead.barred, grade_of(ahead.check_only, ahead.depth), ahead.depth, ahead.hops, false)
)
