$(BUILD)/tests/test_report: $(call objects,$(filter-out %/gather.c,$(wildcard cli/report/*.c)))
