# Scheduled deployments; docs/scheduling.md takes them from nothing to running.
name: linklake

# Without this a run starts in a temporary folder, and a relative lake is deleted with it.
pull:
  - prefect.deployments.steps.set_working_directory:
      directory: "{{ project.stdout }}"

build:
  - prefect.deployments.steps.run_shell_script:
      id: project
      script: pwd
      stream_output: false

definitions:
  pool: &pool
    name: crawl
  one_at_a_time: &one_at_a_time
    limit: 1
    collision_strategy: CANCEL_NEW

deployments:
  - name: crawl
    description: Crawl the sites in data/seeds.txt every night.
    entrypoint: linklake.flows.crawl.crawl
    work_pool: *pool
    concurrency_limit: *one_at_a_time
    schedules:
      - cron: "0 2 * * *"
        timezone: UTC
    parameters:
      seeds: [data/seeds.txt]
      settings:
        max_depth: 3
        max_pages_per_host: 5000
        max_time: 4h

  - name: monitor
    description: Keep the sites in data/sites.txt fresh. Each hour, do what is due.
    entrypoint: linklake.flows.monitor.monitor
    work_pool: *pool
    concurrency_limit: *one_at_a_time
    schedules:
      - cron: "0 * * * *"
        timezone: UTC
    parameters:
      settings:
        lake: data/monitor
        allow_list: data/sites.txt
        max_time: 50m

  - name: discover
    description: Look for new .rw domains every Sunday.
    entrypoint: linklake.flows.discover.discover
    work_pool: *pool
    concurrency_limit: *one_at_a_time
    schedules:
      - cron: "0 3 * * 0"
        timezone: UTC
    parameters:
      tld: rw
      seeds: [data/rw-seeds.txt]
      out: data/sites.json
      settings:
        lake: data/discover
        max_depth: 3
        max_time: 4h

  - name: census
    description: Take a census of the domains in data/domains.txt on the first of each month.
    entrypoint: linklake.flows.census.census
    work_pool: *pool
    concurrency_limit: *one_at_a_time
    schedules:
      - cron: "0 4 1 * *"
        timezone: UTC
    parameters:
      seeds: [data/domains.txt]
      settings:
        lake: data/census
