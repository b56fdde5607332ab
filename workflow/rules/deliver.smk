rule report:
    """Write the page, with its summary, tables and figures."""
    input:
        request=jobs.request("report"),
        results=jobs.results(RESULTS, RESULTS_WITH_INTERVALS),
    output:
        page=report(
            PAGE,
            caption="../report/dataset.rst",
            category="Reports",
            labels={"dataset": "{dataset}"},
        ),
        summary=SUMMARY,
        tables=TABLES,
    log:
        jobs.path("{dataset}/logs/report.log"),
    group:
        jobs.group("report")
    conda:
        "../envs/plsflow.yaml"
    threads: jobs.threads("report")
    resources:
        **jobs.resources("report"),
    params:
        command=jobs.command("report", "summary", "tables"),
    shell:
        RUN_SCRIPT


rule predict:
    """Predict a file of new samples. In no group, since a bad file would fail the whole group."""
    input:
        request=jobs.request("predict"),
        model=MODEL,
        generated=jobs.generated,
    output:
        table=NEW_PREDICTIONS,
    log:
        jobs.path("{dataset}/logs/predict-{file}.log"),
    conda:
        "../envs/plsflow.yaml"
    threads: jobs.threads("predict")
    resources:
        **jobs.resources("predict"),
    params:
        command=jobs.command("predict", "generated"),
    shell:
        RUN_SCRIPT


rule index:
    """Write the page that compares the datasets."""
    input:
        request=jobs.request("index"),
        summaries=jobs.everywhere(SUMMARY),
    output:
        page=INDEX,
    log:
        jobs.path(".plsflow/index.log"),
    localrule: True
    conda:
        "../envs/plsflow.yaml"
    threads: 1
    resources:
        **jobs.resources("index"),
    params:
        command=jobs.command("index", "summaries"),
    shell:
        RUN_SCRIPT
