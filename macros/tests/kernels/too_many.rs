profsift_macros::symmetric_kernels! {
    AllGather_K0: AllGather, "2.27.0"..;
    AllGather_K1: AllGather, "2.27.0"..;
    AllGather_K2: AllGather, "2.27.0"..;
    AllGather_K3: AllGather, "2.27.0"..;
    AllGather_K4: AllGather, "2.27.0"..;
    AllGather_K5: AllGather, "2.27.0"..;
    AllGather_K6: AllGather, "2.27.0"..;
    AllGather_K7: AllGather, "2.27.0"..;
    AllGather_K8: AllGather, "2.27.0"..;
    AllGather_K9: AllGather, "2.27.0"..;
    AllGather_K10: AllGather, "2.27.0"..;
    AllGather_K11: AllGather, "2.27.0"..;
    AllGather_K12: AllGather, "2.27.0"..;
    AllGather_K13: AllGather, "2.27.0"..;
    AllGather_K14: AllGather, "2.27.0"..;
    AllGather_K15: AllGather, "2.27.0"..;
    AllGather_K16: AllGather, "2.27.0"..;
    AllGather_K17: AllGather, "2.27.0"..;
    AllGather_K18: AllGather, "2.27.0"..;
    AllGather_K19: AllGather, "2.27.0"..;
    AllGather_K20: AllGather, "2.27.0"..;
    AllGather_K21: AllGather, "2.27.0"..;
    AllGather_K22: AllGather, "2.27.0"..;
    AllGather_K23: AllGather, "2.27.0"..;
    AllGather_K24: AllGather, "2.27.0"..;
    AllGather_K25: AllGather, "2.27.0"..;
    AllGather_K26: AllGather, "2.27.0"..;
    AllGather_K27: AllGather, "2.27.0"..;
    AllGather_K28: AllGather, "2.27.0"..;
    AllGather_K29: AllGather, "2.27.0"..;
    AllGather_K30: AllGather, "2.27.0"..;
    AllGather_K31: AllGather, "2.27.0"..;
    AllGather_K32: AllGather, "2.27.0"..;
}

fn main() {}
