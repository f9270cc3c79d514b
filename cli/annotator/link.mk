HELPERS += $(LIBEXEC)/jobident-annotator
$(LIBEXEC)/jobident-annotator: $(call objects_in,cli/annotator) $(call common,protocol corrections comment archive_index archive classify/static classify/dynamic classify learn metrics series record use fingerprint verdict catalogue slurm http privsep spool profile progress config os base)
$(LIBEXEC)/jobident-annotator: LIBS := -lfuzzy -lelf -lnettle -ljson-c -lcsv -linih -lxxhash -lcurl -lsqlite3 -lcap-ng -ldl -lm $(SLURM_LIBS)
