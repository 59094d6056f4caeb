# Redshift densities of simulated LSST galaxies: snakemake --cores 8 --configfile resources/dc2.yaml
studies:
  dc2:
    data:
      url: https://raw.githubusercontent.com/LSSTDESC/rail_base/a9d3d286350ae630594ff7159b79736f62291385/src/rail/examples_data/testdata/test_dc2_training_9816.hdf5
      sha256: 52da55aedb3d5ba2cd907a0ebb67ea1f2093e3c588fd35f97b59019be9d8672b
    test_data: &validation
      url: https://raw.githubusercontent.com/LSSTDESC/rail_base/a9d3d286350ae630594ff7159b79736f62291385/src/rail/examples_data/testdata/test_dc2_validation_9816.hdf5
      sha256: de4bebecea54ccc0c5aebd8f664e57d710f5b9b3c72c3fa670c99de229aa916b
    credit: LSST DESC's DC2 (LSST DESC 2021), as shipped with RAIL.
    simulated: true
    task: redshift
    target: redshift
    keep: [id]
    features: [
      mag_u_lsst-mag_g_lsst, mag_g_lsst-mag_r_lsst, mag_r_lsst-mag_i_lsst, mag_i_lsst-mag_z_lsst,
      mag_z_lsst-mag_y_lsst, mag_i_lsst,
    ]
    names: {
      mag_u_lsst-mag_g_lsst: u − g (mag), mag_g_lsst-mag_r_lsst: g − r (mag), mag_r_lsst-mag_i_lsst: r − i (mag),
      mag_i_lsst-mag_z_lsst: i − z (mag), mag_z_lsst-mag_y_lsst: z − y (mag), mag_i_lsst: i (mag),
    }
    errors: {
      mag_u_lsst: mag_err_u_lsst, mag_g_lsst: mag_err_g_lsst, mag_r_lsst: mag_err_r_lsst,
      mag_i_lsst: mag_err_i_lsst, mag_z_lsst: mag_err_z_lsst, mag_y_lsst: mag_err_y_lsst,
    }
    apply_to:
      validation: {data: *validation, bins: [0.2, 0.6, 1.0, 1.5], densities: true}
