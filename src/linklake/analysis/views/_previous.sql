-- One row: the number of the crawl that `changes` compares the newest with, or null.
from _previous_of(map {}::map(varchar, varchar))
