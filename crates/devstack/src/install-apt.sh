#!/bin/sh
# Installs the named packages without leaving a system-wide server behind.
set -eu
export DEBIAN_FRONTEND=noninteractive PATH="$PATH:/usr/sbin:/sbin"

apt_install() {
  apt-get install --yes --quiet --no-install-recommends -o DPkg::Lock::Timeout=120 "$@"
}

# One unreachable source fails the update, though the package may come from another.
apt-get update --quiet || true

for package in "$@"; do
  case $package in
    postgresql)
      apt_install postgresql-common
      setting=/etc/postgresql-common/createcluster.d/counterfoil.conf
      trap 'rm -f "$setting"' EXIT
      trap 'exit 130' INT TERM
      mkdir -p "${setting%/*}"
      echo 'create_main_cluster = false' >"$setting"
      apt_install postgresql
      ;;
    nats-server)
      apt_install nats-server
      if [ -d /run/systemd/system ]; then
        systemctl disable --now nats-server.service
      else
        rm -f /etc/systemd/system/multi-user.target.wants/nats-server.service
      fi
      ;;
  esac
done
