//! Which addresses a request may go to.

use std::{
    net::{IpAddr, Ipv4Addr, Ipv6Addr},
    str::FromStr,
    sync::LazyLock,
};

use ipnet::IpNet;

/// IANA's special-purpose ranges that are not globally reachable, multicast, and the one public
/// address at which Azure serves each machine's own platform.
static NOT_PUBLIC: LazyLock<Networks> = LazyLock::new(|| {
    "0.0.0.0/8, 10.0.0.0/8, 100.64.0.0/10, 127.0.0.0/8, 168.63.129.16, 169.254.0.0/16,
     172.16.0.0/12, 192.0.0.0/24, 192.0.2.0/24, 192.88.99.0/24, 192.168.0.0/16, 198.18.0.0/15,
     198.51.100.0/24, 203.0.113.0/24, 224.0.0.0/3, 2001::/23, 2001:db8::/32, 3fff::/20"
        .parse()
        .expect("a list of networks")
});

/// Addresses and CIDR ranges, separated by commas.
#[derive(Clone, Debug, Default)]
pub struct Networks(Vec<IpNet>);

impl FromStr for Networks {
    type Err = String;

    fn from_str(list: &str) -> Result<Self, String> {
        let network = |text: &str| {
            let network = text.parse().or_else(|_| text.parse::<IpAddr>().map(IpNet::from));
            network.map_err(|_| format!("{text:?} is not an IP address or a CIDR range"))
        };
        list.split(',').map(str::trim).map(network).collect::<Result<_, _>>().map(Self)
    }
}

impl Networks {
    fn contains(&self, address: IpAddr) -> bool {
        self.0.iter().any(|network| network.contains(&address))
    }
}

pub fn is_permitted(address: IpAddr, allowed: &Networks) -> bool {
    is_public(address) || allowed.contains(address.to_canonical())
}

fn is_public(address: IpAddr) -> bool {
    let listed = NOT_PUBLIC.contains(address);
    match address {
        IpAddr::V4(_) => !listed,
        IpAddr::V6(address) => match carried_ipv4(address) {
            Some(carried) => is_public(carried.into()),
            // All global unicast lies in 2000::/3.
            None => address.segments()[0] >> 13 == 1 && !listed,
        },
    }
}

/// The IPv4 address at which a mapped, NAT64 or 6to4 address arrives.
fn carried_ipv4(address: Ipv6Addr) -> Option<Ipv4Addr> {
    match address.segments() {
        [0, 0, 0, 0, 0, 0xffff, high, low]
        | [0x64, 0xff9b, 0, 0, 0, 0, high, low]
        | [0x2002, high, low, ..] => Some((u32::from(high) << 16 | u32::from(low)).into()),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn each(list: &str) -> impl Iterator<Item = IpAddr> {
        list.split_whitespace().map(|address| address.parse().unwrap())
    }

    #[test]
    fn only_globally_reachable_addresses_are_public() {
        let private = "0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.1 127.255.0.9 169.254.7.7 172.31.255.255
            192.0.0.8 192.168.1.1 198.19.0.1 203.0.113.5 224.0.0.1 255.255.255.255
            :: ::1 ::10.0.0.1 fe80::1 fec0::1 fd00::2 ff02::1 100::1 2001::1 2001:db8::1
            64:ff9b:1::1 ::ffff:0:10.0.0.1";
        for address in each(private) {
            assert!(!is_public(address), "{address}");
        }
        for address in each("9.255.255.255 11.0.0.0 100.128.0.0 172.32.0.0 2001:200::1 2a00::1") {
            assert!(is_public(address), "{address}");
        }
    }

    #[test]
    fn an_ipv4_address_is_judged_alike_inside_ipv6() {
        for (forms, public) in [
            ("::ffff:127.0.0.1 64:ff9b::127.0.0.1 2002:7f00:1::1", false),
            ("::ffff:10.0.0.1 64:ff9b::10.0.0.1 2002:a00:1::1", false),
            ("::ffff:11.0.0.1 64:ff9b::11.0.0.1 2002:b00:1::1", true),
        ] {
            each(forms).for_each(|address| assert_eq!(is_public(address), public, "{address}"));
        }
    }

    #[test]
    fn the_operator_allows_only_what_they_list() {
        let allowed = "10.1.0.0/16, ::1".parse().unwrap();
        assert!(each("10.1.2.3 ::ffff:10.1.2.3 ::1").all(|to| is_permitted(to, &allowed)));
        assert!(!each("10.2.0.1 127.0.0.1 2002:a01:203::1").any(|to| is_permitted(to, &allowed)));
        assert!("10.1.0.0/16, intranet".parse::<Networks>().unwrap_err().contains("intranet"));
    }
}
