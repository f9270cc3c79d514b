# `make rpm` fills in what stands between @ signs. A plugin loads only into the Slurm release that it
# was built against, so the package names that release and needs it. For another one, rebuild the
# source RPM where that release's headers are installed.
%{!?slurm_rpm: %global slurm_rpm @SLURM_RPM@}
%{!?slurm_prefix: %global slurm_prefix @SLURM_PREFIX@}
%global slurm_release %(sh %{_sourcedir}/slurm-release.sh %{slurm_prefix} 2>/dev/null || echo 0)

Name:           jobident
Version:        @VERSION@
Release:        1.slurm%{slurm_release}%{?dist}
Summary:        Slurm plugin that tells what each job really ran
License:        GPL-2.0-or-later
Source0:        %{name}-%{version}.tar.gz
Source1:        slurm-release.sh

BuildRequires:  gcc make
BuildRequires:  capstone-devel elfutils-libelf-devel inih-devel json-c-devel libcsv-devel libcurl-devel libzip-devel
BuildRequires:  libcap-ng-devel libseccomp-devel nettle-devel sqlite-devel ssdeep-devel uthash-devel xxhash-devel
%if "%{slurm_prefix}" == ""
BuildRequires:  (slurm-devel or slurm-devel-ohpc)
Requires:       (%{slurm_rpm} >= %{slurm_release} with %{slurm_rpm} < %{slurm_release}.999)
%else
# That Slurm is no package.
%global __requires_exclude ^libslurm
%endif

%description
jobident recognises the programs of each Slurm job by their content, and the job
by its behaviour. It writes both labels into the job's admin comment, reports
what each account's hours went to, and alerts on miners and password crackers.

It does nothing until plugstack.conf includes it: see admins.md.

%prep
%autosetup

%build
%{?set_build_flags}
%make_build SLURM_PREFIX=%{slurm_prefix}

%install
%make_install prefix=%{_prefix} SLURM_PREFIX=%{slurm_prefix}
install -D -m 644 -t %{buildroot}%{_sysconfdir} %{buildroot}%{_datadir}/jobident/jobident.conf

%files
%config(noreplace) %{_sysconfdir}/jobident.conf
%{_bindir}/jobident
%{_bindir}/jobident-test-miner
%{_prefix}/lib/jobident/
%{_prefix}/lib/systemd/system/jobident-train.*
%{_prefix}/libexec/jobident/
%{_datadir}/jobident/
%{_datadir}/bash-completion/completions/jobident
%doc %{_datadir}/doc/jobident/
%{_mandir}/man[15]/jobident*
