version = 'MMult7_2000';
MY_MMult = [
2000 4.305249e+01 3.907985e-14
];
