$(addprefix $(BUILD)/tests/test_,enforcer stopping hashing_flag): $(call objects,tests/unit/enforce/enforced_job.c)
