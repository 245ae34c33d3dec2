-- One row per origin that a crawl sent a request to, over all crawls.
select
    crawl_id,
    site_of(url) as origin,
    any_value(host) as host,
    arg_max(address, started_at) as address,
    bool_or(ipv6) as ipv6,
    arg_max(tls_version, started_at) as tls_version,
    arg_max(cert_issuer, started_at) as cert_issuer,
    arg_max(cert_expires_at, started_at) as cert_expires_at,
    case
        when count(status) = 0 then arg_max(_failure(error), started_at)
        -- Without an address or a tunnel, that is a proxy's word for a host which it cannot reach.
        when bool_and(status in (502, 504) and address is null and url ^@ 'http:') then if(min(status) = 504, 'timeout', 'proxy')
    end as failure
from all_requests
group by crawl_id, origin
