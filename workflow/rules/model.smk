rule fit:
    """Fit every method and component count to all training samples."""
    input:
        request=jobs.request("fit"),
        data=DATA,
        preprocessed=PREPROCESSED,
        svd=SVD,
    output:
        calibration=CALIBRATION,
    log:
        jobs.path("{dataset}/logs/recipes/{recipe}/fit.log"),
    group:
        jobs.group("fit")
    conda:
        "../envs/plsflow.yaml"
    threads: jobs.threads("fit")
    resources:
        **jobs.resources("fit"),
    params:
        command=jobs.command("fit"),
    shell:
        RUN_SCRIPT


rule validate:
    """Cross-validate every method and component count."""
    input:
        request=jobs.request("validate"),
        data=DATA,
        splits=SPLITS,
        preprocessed=PREPROCESSED,
        svd=SVD,
    output:
        losses=LOSSES,
    log:
        jobs.path("{dataset}/logs/recipes/{recipe}/validate.log"),
    group:
        jobs.group("validate")
    conda:
        "../envs/plsflow.yaml"
    threads: jobs.threads("validate")
    resources:
        **jobs.resources("validate"),
    params:
        command=jobs.command("validate"),
    shell:
        RUN_SCRIPT


rule permute:
    """Cross-validate again with shuffled responses, one shard of shuffles in a job."""
    input:
        request=jobs.request("permute"),
        data=DATA,
        splits=SPLITS,
        preprocessed=PREPROCESSED,
        svd=SVD,
    output:
        shuffled=SHUFFLED,
    log:
        jobs.path("{dataset}/logs/recipes/{recipe}/permute-{shard}.log"),
    # The longest job of a recipe starts first, and the others fill the cores beside it.
    priority: 1
    group:
        jobs.group("permute")
    conda:
        "../envs/plsflow.yaml"
    threads: jobs.threads("permute")
    resources:
        **jobs.resources("permute"),
    params:
        command=jobs.command("permute"),
    shell:
        RUN_SCRIPT


rule select:
    """Choose each response's model, and find its errors, limits and diagnostics."""
    input:
        request=jobs.request("select"),
        data=DATA,
        splits=SPLITS,
        svd=jobs.gather("decompose", SVD, "recipe"),
        calibration=jobs.gather("fit", CALIBRATION, "recipe"),
        losses=jobs.gather("validate", LOSSES, "recipe"),
        shuffled=jobs.gather("permute", SHUFFLED, "recipe", "shard"),
    output:
        results=RESULTS,
        model=MODEL,
    log:
        jobs.path("{dataset}/logs/select.log"),
    group:
        jobs.group("select")
    conda:
        "../envs/plsflow.yaml"
    threads: jobs.threads("select")
    resources:
        **jobs.resources("select"),
    params:
        command=jobs.command("select"),
    shell:
        RUN_SCRIPT


rule bootstrap:
    """Refit the chosen models to resampled data, one shard of draws in a job."""
    input:
        request=jobs.request("bootstrap"),
        data=DATA,
        splits=SPLITS,
        model=MODEL,
    output:
        drawn=DRAWN,
    log:
        jobs.path("{dataset}/logs/bootstrap-{shard}.log"),
    group:
        jobs.group("bootstrap")
    conda:
        "../envs/plsflow.yaml"
    threads: jobs.threads("bootstrap")
    resources:
        **jobs.resources("bootstrap"),
    params:
        command=jobs.command("bootstrap"),
    shell:
        RUN_SCRIPT


rule intervals:
    """Turn the bootstrap's draws into intervals."""
    input:
        request=jobs.request("intervals"),
        selected=RESULTS,
        drawn=jobs.gather("bootstrap", DRAWN, "shard"),
    output:
        results=RESULTS_WITH_INTERVALS,
    log:
        jobs.path("{dataset}/logs/intervals.log"),
    group:
        jobs.group("intervals")
    conda:
        "../envs/plsflow.yaml"
    threads: jobs.threads("intervals")
    resources:
        **jobs.resources("intervals"),
    params:
        command=jobs.command("intervals"),
    shell:
        RUN_SCRIPT
