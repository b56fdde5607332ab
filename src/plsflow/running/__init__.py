"""Running the workflow: planning its jobs, keeping results fresh, and telling how it went.

Each job has a *request*: a JSON file with every setting, input checksum and software version that
its result depends on, named after its own hash. It is an input of the job, so Snakemake reruns
exactly the jobs whose request changed, whatever the files' dates say.
"""
