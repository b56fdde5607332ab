rule check:
    """Hold the model against a file of new samples and their lab values."""
    input:
        request=jobs.request("check"),
        model=MODEL,
        generated=jobs.generated,
    output:
        page=CHECK,
        figures=CHECK_FIGURES,
    log:
        jobs.path("{dataset}/logs/check-{file}.log"),
    conda:
        "../envs/plsflow.yaml"
    threads: jobs.threads("check")
    resources:
        **jobs.resources("check"),
    params:
        command=jobs.command("check", "generated", "figures"),
    shell:
        RUN_SCRIPT


rule transfer:
    """Carry the model and any average to another instrument, by standards and the training data."""
    input:
        request=jobs.request("transfer"),
        model=MODEL,
        data=DATA,
        results=RESULTS,
        generated=jobs.generated,
    output:
        transferred=TRANSFERRED,
        figures=TRANSFER_FIGURES,
    log:
        jobs.path("{dataset}/logs/transfer-{file}.log"),
    conda:
        "../envs/plsflow.yaml"
    threads: jobs.threads("transfer")
    resources:
        **jobs.resources("transfer"),
    params:
        command=jobs.command("transfer", "generated", "figures"),
    shell:
        RUN_SCRIPT
