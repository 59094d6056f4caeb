# X-ray sources with gaps in most bands: snakemake --cores 8 --configfile resources/chandra.yaml
studies:
  chandra:
    data:
      - url: https://raw.githubusercontent.com/huiyang-astro/MUWCLASS_CSCv2/fc0bcabef92a112b1b0f32fb71709cc87e03afa0/files/TD.csv
        sha256: 84da874ac2f067a863c2a06860d3e85af88316728541ddde6fce8e8b8240a5f2
    credit: Yang et al. 2022; Chandra, Gaia, 2MASS and WISE.
    target: True_Class
    keep: [CSCv2_name, CSCv2_RA, CSCv2_DEC]
    features: [
      BPmag-Gmag, Gmag-RPmag, RPmag-Jmag, Jmag-Hmag, Hmag-Kmag, Kmag-W1mag, W1mag-W2mag, W2mag-W3mag,
      Gmag, BPmag, RPmag, Jmag, Hmag, Kmag, W1mag, W2mag, W3mag,
      log10(Fm/Fs), log10(Fh/Fm), log10(Fb/Fh), log10(Fs), log10(Fm), log10(Fh), log10(Fb), log10(Fb)+0.4*W1mag,
      P_intra, P_inter, Plx, PM,
    ]
    errors: {
      Fs: e_Fs, Fm: e_Fm, Fh: e_Fh, Fb: e_Fb, Gmag: e_Gmag, BPmag: e_BPmag, RPmag: e_RPmag, Jmag: e_Jmag,
      Hmag: e_Hmag, Kmag: e_Kmag, W1mag: e_W1mag, W2mag: e_W2mag, W3mag: e_W3mag, Plx: e_Plx,
    }
    names: {
      AGN: active nuclei, CV: cataclysmic, HM-STAR: high-mass stars, LM-STAR: low-mass stars, NS: neutron stars,
      YSO: young stars, Plx: parallax (mas), PM: proper motion (mas/yr),
    }
    # What do the counterparts add?
    feature_sets:
      xray_only: [log10(Fm/Fs), log10(Fh/Fm), log10(Fb), P_intra, P_inter]
    apply_to:
      hess_fields:
        data:
          url: https://raw.githubusercontent.com/huiyang-astro/MUWCLASS_CSCv2/fc0bcabef92a112b1b0f32fb71709cc87e03afa0/files/HESS.csv
          sha256: 2af4acbec9643584e8e286bbd777a6d42e6e59d1557a5f06dc3823fec66dd9fc
        keep: [HESS_name]
