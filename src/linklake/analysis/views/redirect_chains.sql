-- One row per URL that redirects, with where that ends. In a loop, final_url is null.
select url, final_url, hops, is_loop from _chains
