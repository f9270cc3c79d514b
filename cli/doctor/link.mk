HELPERS += $(LIBEXEC)/jobident-doctor
$(LIBEXEC)/jobident-doctor: $(call objects_in,cli/doctor) $(call common,hooks protocol corrections comment archive classify/static classify/dynamic classify learn metrics series record use fingerprint verdict catalogue slurm http privsep spool profile progress config os base)
$(LIBEXEC)/jobident-doctor: LIBS := -lfuzzy -lelf -lnettle -ljson-c -lcsv -linih -lxxhash -lcurl -lcap-ng -ldl -lm $(SLURM_LIBS)
